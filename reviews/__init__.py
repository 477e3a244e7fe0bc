"""Reviews of refereed games: asking for them, making them on a worker, and the pages that read them."""
