function display (g)
  name = inputname (1, false);
  if (isvarname (name))
    eval ([name, ' = gather (g)']);
  else
    disp (gather (g));
  end
end
