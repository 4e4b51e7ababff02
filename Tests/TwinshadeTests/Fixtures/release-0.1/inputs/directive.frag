#defin A
