"""Networks in forms that other programs can use."""
