% zeros (..., 'like', g) and its kin.  A gpuArray that is only a size makes an ordinary array.
function r = create (name, varargin)
  like = find (strcmp (varargin, 'like'), 1);
  if (isempty (like) || like != numel (varargin) - 1 || ! isa (varargin{end}, 'gpuArray'))
    r = with_gathered (name, varargin{:});
  elseif (any (strcmp (name, {'true', 'false'})))
    r = generated (name, varargin(1:like-1));
  else
    r = generated (name, [varargin(1:like-1), {varargin{end}.type}]);
  end
end
