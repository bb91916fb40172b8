"""Tiny models and tokenizers of `transformers`, with random weights, built with no download."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

GRAMMAR = """S -> N V [0.7] | N 'that' S V [0.3]
N -> 'cat' | 'cats' | 'catalogue'
V -> 'sleeps' | 'sees' N
"""
TEXT = ["cat sleeps", "cats that cat sees cats sleeps", "the cat sees the dog, a log ."] * 5
END = "<end>"
SIZES = {
    "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2,
    "num_key_value_heads": 2, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0,
    "initializer_range": 0.3,
}  # fmt: skip


def tokenizer(style="bytes"):
    """Return a tokenizer in GPT-2's style, SentencePiece's, by whole words, or across words."""
    inner, special = Tokenizer(models.BPE()), {"eos_token": END}
    options = {"special_tokens": [END], "show_progress": False}
    trainer = trainers.BpeTrainer(vocab_size=45, initial_alphabet=["\n"], **options)
    if style == "bytes":
        inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        inner.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=275, initial_alphabet=alphabet, **options)
    elif style == "sentencepiece":
        inner.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        inner.decoder = decoders.Metaspace(prepend_scheme="first")
    elif style == "words":
        inner, special["unk_token"] = Tokenizer(models.WordLevel(unk_token="<unk>")), "<unk>"
        inner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        trainer = trainers.WordLevelTrainer(special_tokens=[END, "<unk>"], show_progress=False)
    else:
        inner.decoder = decoders.Fuse()
    inner.train_from_iterator([*TEXT, "catalogue"] if style == "words" else TEXT, trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special)


def network(kind="gpt2", vocabulary=40, context=256, seed=100, **changes):
    torch.manual_seed(seed)
    sizes = {**SIZES, "vocab_size": vocabulary, "max_position_embeddings": context, **changes}
    config = transformers.AutoConfig.for_model(kind, **sizes)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def save(folder, style="bytes", **settings):
    """Save a model with its tokenizer in `folder`, and return its name for a config."""
    (words := tokenizer(style)).save_pretrained(folder)
    network(vocabulary=len(words), **settings).save_pretrained(folder)
    return f"hf:{folder}"


class Plain:
    """The reference scorer, which gives `transformers` one whole text at a time."""

    def __init__(self, module, words):
        self.module, self.tokenizer = module, words
        pieces = words.convert_ids_to_tokens(list(range(len(words))))
        self.ends = [k for k, piece in enumerate(pieces) if piece == END or piece[0] in "\nĊč"]
        spaces = [k for k, piece in enumerate(pieces) if piece[0] in "▁ĠĉċČĜĝĞğ"]
        self.boundaries = self.ends + spaces

    @classmethod
    def load(cls, name):
        kinds = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
        return cls(*(kind.from_pretrained(name.removeprefix("hf:")) for kind in kinds))

    @torch.no_grad()
    def score(self, text, then=None, start_token=True):
        """Return the log-probability of the text, followed by one of the tokens `then` if given."""
        ids = [0] * start_token + self.tokenizer(text, add_special_tokens=False).input_ids
        logs = self.module(torch.tensor([ids])).logits[0].double().log_softmax(1)
        total = logs[range(len(ids) - 1), ids[1:]].sum()
        return float(total + (logs[-1, then].logsumexp(0) if then else 0))

    def next_word(self, prefix, word, context=""):
        """Return the log-probability of a word, or of the end for None, after `prefix`."""
        before = self.score(context + " ".join(prefix), self.boundaries if prefix else None)
        if word is None:
            return self.score(context + " ".join(prefix), self.ends) - before
        return self.score(context + " ".join([*prefix, word]), self.boundaries) - before
