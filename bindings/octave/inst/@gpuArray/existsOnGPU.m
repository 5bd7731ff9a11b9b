function tf = existsOnGPU (g)
  tf = __brook__ ('exists', g.ref);
end
