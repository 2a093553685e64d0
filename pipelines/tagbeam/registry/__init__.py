"""A folder of model versions, with the counts that the next one is made from.

    current.json                       the pointer: the only file that is ever replaced
    ledgers/RUN.json                   versions, accepted files, quarantine
    versions/N-RUN/{model.hmm,manifest.json}
    counts/RUN-DIGEST                  the counts of one piece of one file
    totals/RUN-N                       one partition of their sum

A run writes only names that hold its own random token, so nothing that it does has any effect
until it replaces the pointer.
"""
