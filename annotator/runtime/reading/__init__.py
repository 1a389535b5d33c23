"""Reading the inputs on the workers: their side, the driver's, and where the records wait."""
