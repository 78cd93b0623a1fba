"""Is this rule real?"""
