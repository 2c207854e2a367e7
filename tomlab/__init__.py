"""The ground floor: accounts, studies, jobs, tables and statistics."""
