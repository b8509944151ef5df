"""How often the score, the verdicts and the picks are right on the simulated benchmark."""
