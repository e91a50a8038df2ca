"""What `make demo` runs. None of it is needed to use Moodline."""
