% tril and triu.
function r = triangle (name, g, varargin)
  [g, args] = split_arguments (g, varargin);
  if (! all (g.dims) || ! ismatrix (g) || numel (args) > 1 || iscellstr (args) && numel (args))
    r = on_host (name, g, args{:});
    return;
  end
  [~] = feval (name, 0, args{:});
  last = gpuArray ((1:g.dims(1))' + double ([args, {0}]{1}));
  kept = feval (merge (strcmp (name, 'tril'), 'ge', 'le'), last, 1:g.dims(2));
  r = selected (kept, g, cast (0, g.type));
end
