MISTAKES = {"to_decibels": [("10 *", "20 *", "for amplitudes"), ("log10", "log", "natural")]}
