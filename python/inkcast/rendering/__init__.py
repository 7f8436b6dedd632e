"""Views, and the pictures that styles make of them."""
