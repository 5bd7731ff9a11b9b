% gpuArrayAsClassName (ON)
%
% Whether zeros, ones, eye, rand, randn, randi, Inf, NaN, true and false take 'gpuArray' as their
% last argument.  Loading the package turns it on.  Their ordinary calls are faster with it off.
function gpuArrayAsClassName (on)
  folder = fullfile (fileparts (mfilename ('fullpath')), 'class-name');
  if (on)
    addpath (folder);
  elseif (any (strcmp (strsplit (path (), pathsep ()), folder)))
    rmpath (folder);
  end
end
