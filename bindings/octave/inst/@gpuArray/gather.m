function varargout = gather (varargin)
  varargout = varargin(1:max (nargout, 1));
  for i = 1:numel (varargout)
    g = varargout{i};
    if (isa (g, 'gpuArray'))
      varargout{i} = reshape (__brook__ ('gather', g.ref), g.dims);
    end
  end
end
