"""Which findings to show: the settings, the `# leaklint:` comments and the baseline decide."""
