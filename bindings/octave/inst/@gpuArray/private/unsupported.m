function unsupported (name, what)
  error ('brook:unsupported', '%s: %s is not supported for gpuArray', name, what);
end
