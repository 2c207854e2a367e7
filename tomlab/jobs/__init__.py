"""Long work. The database owns each job's state; the queue only wakes workers."""
