"""What accounts ask of the apps above them, and tell them. `upcard.wiring` connects the receivers."""

from django.dispatch import Signal

deletion_warnings_wanted = Signal()
"""Sent with `user`. Receivers return a list of sentences about what would be left without that account."""
account_deleting = Signal()
"""Sent with `user`, in the transaction that then deletes it. A receiver may refuse, by `ValidationError`."""
address_offered = Signal()
"""Sent with a verified `address`, where sign-up is by invitation. Receivers return whether it admits an account."""
address_verified = Signal()
"""Sent with `user` and the `address` that a provider vouches for. Receivers return sentences to show them."""
code_offered = Signal()
"""Sent with a tidied `code` that is no administrator's invitation. Receivers return whether it admits an account."""
session_ended = Signal()
"""Sent with the `contents` of a session, once it has been deleted because its browser is signed out."""
guest_keys_wanted = Signal()
"""Receivers return keys of the session. A session that holds no others is a guest session, which expires sooner."""
