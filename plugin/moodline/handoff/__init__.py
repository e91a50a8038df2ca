"""Handoffs: who owns a conversation, what is to be said to its customer, and what the helpdesk is told."""
