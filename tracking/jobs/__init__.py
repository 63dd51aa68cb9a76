"""Work in the background. The database holds it, and threads or Celery workers do it."""
