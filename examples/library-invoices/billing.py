import warnings


def total(amounts, *, tax=0):
    return sum(amounts) + tax


def get_total(amounts, vat=0):
    warnings.warn("get_total() will be removed after 2027-03-31. Use total().", DeprecationWarning, stacklevel=2)
    return total(amounts, tax=vat)
