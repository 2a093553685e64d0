"""The models that come with the package. `NOTICE` has their credits and licences."""
