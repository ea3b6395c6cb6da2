"""Where the generator and the verifier meet: make datasets, check them and read them."""
