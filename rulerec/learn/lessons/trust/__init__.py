"""Can you trust it?"""
