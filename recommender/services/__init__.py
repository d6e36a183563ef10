"""Every write and every decision. Pages, the API, the admin, commands and tasks all call these."""
