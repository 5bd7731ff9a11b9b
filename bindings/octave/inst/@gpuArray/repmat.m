function g = repmat (g, varargin)
  if (! isa (g, 'gpuArray'))
    g = with_gathered ('repmat', g, varargin{:});
    return;
  end
  [g, args] = split_arguments (g, varargin);
  copies = cellfun (@(n) double (n(:)'), args, 'UniformOutput', false);
  copies = [copies{:}];
  if (isempty (args) || any (cellfun ('isempty', args)) || any (copies < 1 | copies != fix (copies))
      || isempty (g))
    g = on_host ('repmat', g, args{:});
    return;
  end
  copies(end+1:2) = copies(1);
  copies(end+1:numel (g.dims)) = 1;
  dims = folded_size (g.dims, numel (copies));
  for dim = find (copies != 1)
    before = prod (dims(1:dim));
    after = prod (dims(dim+1:end));
    g = resized (g, [before, 1, after]);
    source = sprintf ('kernel void copy(%s a<>, bool b<>, out %s r<>) { r = a; }', ...
                      kernel_type (g.type), kernel_type (g.type));
    g = run_kernel ('repmat', source, 'copy', false, g, filled (false, 'logical', [1, copies(dim)]));
    dims(dim) *= copies(dim);
  end
  g = resized (g, dims);
end
