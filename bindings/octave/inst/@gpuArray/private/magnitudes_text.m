% Declares a as the double x, the sign xn and the whole magnitude xm, and b likewise as y.
function text = magnitudes_text (types)
  text = '';
  for i = 1:numel (types)
    magnitude = merge (isfloat (sample (types{i})), '(ulong)round(fabs(Y))', 'Yn ? -(ulong)B : (ulong)B');
    line = ['double Y = B; bool Yn = Y < 0; ulong Ym = ', magnitude, ';'];
    text = [text, strrep(strrep (line, 'Y', 'xy'(i)), 'B', 'ab'(i))];
  end
end
