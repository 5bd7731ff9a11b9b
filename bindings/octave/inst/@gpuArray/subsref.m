function varargout = subsref (g, s)
  used = 1;
  if (strcmp (s(1).type, '()'))
    r = indexed (g, s(1).subs);
  elseif (strcmp (s(1).type, '.') && ! any (g.dims))
    % Octave reads gpuArray.zeros (n) as a field of the empty gpuArray ().
    used += numel (s) > 1;
    r = generated (s(1).subs, [{}, s(2:used).subs]);
  else
    error ('matrix cannot be indexed with %s', s(1).type(1));
  end
  if (numel (s) > used)
    r = subsref (r, s(used+1:end));
  end
  varargout = {r};
end
