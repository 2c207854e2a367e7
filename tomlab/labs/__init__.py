"""Accounts, studies, roles and the audit log."""
