from syntaxlab.cli.main import main

main()
