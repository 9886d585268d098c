const LOCAL_KM = 15;

export function deliveryFee(distanceKm) {
  return distanceKm < LOCAL_KM ? 4 : 12;
}
