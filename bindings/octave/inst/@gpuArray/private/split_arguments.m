% Gathers the arguments that follow an array, and takes out MATLAB's 'all', which Octave lacks.
function [g, args] = split_arguments (g, args)
  g = gpuArray (g);
  if (! isempty (args))
    [args{:}] = gather (args{:});
    everything = strcmp (args, 'all');
    if (any (everything))
      g = as_column (g);
      args(everything) = {1};
    end
  end
end
