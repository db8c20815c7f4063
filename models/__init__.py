"""What a trained model is and what it can answer. Knows nothing of training or HTTP."""
