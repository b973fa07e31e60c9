"""Each lesson's own figures. They only draw: what a lesson teaches is in its notebook.

A name that is imported `as` itself is one that learners' copies of a lesson take from here.
"""
