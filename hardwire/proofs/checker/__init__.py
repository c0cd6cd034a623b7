"""The trusted code. It reads stored weights and knows nothing of how they were chosen."""
