% The dimension to work along: the one in the cell GIVEN, or else the
% first that is not 1.  All dimensions after the last are alike.
function dim = chosen_dim (g, given)
  if (isempty (given))
    dim = [find(g.dims != 1, 1), 1](1);
  elseif (numel (given{1}) > 1)
    unsupported ('gpuArray', 'a vector of dimensions');
  elseif (given{1} < 1)
    error ('gpuArray: DIM must be a valid dimension');
  else
    dim = min (double (given{1}), numel (g.dims) + 1);
  end
end
