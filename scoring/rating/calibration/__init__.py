"""Practice cards with reference scores, before the real ones."""
