% gpuArrayAsClassName (ON)
%
% Lets zeros, ones, eye, rand, randn, Inf, NaN, true and false take 'gpuArray' as their last
% argument.  It is off at first, because it makes their ordinary calls slower.
function gpuArrayAsClassName (on)
  folder = fullfile (fileparts (mfilename ('fullpath')), 'class-name');
  if (on)
    addpath (folder);
  elseif (any (strcmp (strsplit (path (), pathsep ()), folder)))
    rmpath (folder);
  end
end
