"""Which photos share content, and the colours that they show it in."""
