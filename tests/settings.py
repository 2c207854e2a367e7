INSTALLED_APPS: list[str] = []
SECRET_KEY = "test"
