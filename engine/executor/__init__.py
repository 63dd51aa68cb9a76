"""What generated code runs on: working memory, agenda, sessions and the interceptor protocol."""
