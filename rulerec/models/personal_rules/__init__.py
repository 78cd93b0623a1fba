"""Personal rules (`WeightedNRR`), the method that the app opens on."""
