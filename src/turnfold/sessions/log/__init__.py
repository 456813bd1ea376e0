"""A session's log: its stored records, and what they add up to. Nothing here touches a store."""
