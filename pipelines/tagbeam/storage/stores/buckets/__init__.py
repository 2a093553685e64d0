"""S3 and Cloud Storage, through their makers' clients as Beam sets them up.

So Beam's flags and each maker's chain of credentials hold, and any key can be named. Beam's own
file systems lack conditional writes, cannot call off an upload, and read some names as patterns.
"""
