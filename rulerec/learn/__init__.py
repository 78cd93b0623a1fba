"""The course: its lessons, the glossary, the worksheet and the assignment. The pages in `pages/` lay them out."""
