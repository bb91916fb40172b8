"""Tables of the quantities that Cagnetta & Wyart 2024 make claims about."""
