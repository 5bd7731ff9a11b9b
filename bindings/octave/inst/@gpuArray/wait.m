function wait (g)
  __brook__ ('sync', g.ref);
end
