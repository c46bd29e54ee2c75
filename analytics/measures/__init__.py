"""What a period looks like: the measures of Pang and Chen's section 5, life cycles and crews.

Pang and Chen, "Community Analysis of Social Network in MMOG", 2010.
"""
