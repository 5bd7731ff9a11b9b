function varargout = lacking (name, varargin)
  error ('brook:unsupported', '%s: not supported for gpuArray; gather the arguments first', name);
end
