"""From stored films to a new active model: manifest, training, comparison, activation."""
