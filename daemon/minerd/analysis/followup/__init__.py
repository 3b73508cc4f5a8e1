"""What is made of a completed run: context, the report page, marks, trends and comparisons."""
