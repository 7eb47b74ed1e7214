def panels(person):
    return []
