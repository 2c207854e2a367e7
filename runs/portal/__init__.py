"""Online runs: the participants' pages, and the lead's view of them."""
