"""The audit trail: who changed or ran what."""

from studio.accounts.audit.recording import Actor, Named, acting_as, current_actor, record
from studio.accounts.models import Channel, Topic

__all__ = ["Actor", "Channel", "Named", "Topic", "acting_as", "current_actor", "record"]
